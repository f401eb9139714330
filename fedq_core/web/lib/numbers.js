// Numbers as Python sends them, as people read them, and as they type them.

/** @param {string} base64 */
export function bytesOf(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}

const ARRAYS = { u1: Uint8Array, f4: Float32Array, f8: Float64Array };

/** What `web.packed` wrote, with its arrays typed. A chart stays as Plotly reads it. @param {string} json */
export function unpacked(json) {
  /** @type {(value: any) => unknown} */
  const opened = (value) => {
    if (typeof value !== "object" || !value || (value.layout && value.data)) return value;
    if (value.bdata !== undefined) return new ARRAYS[/** @type {"u1"} */ (value.dtype)](bytesOf(value.bdata).buffer);
    for (const key in value) value[key] = opened(value[key]);
    return value;
  };
  return /** @type {any} */ (opened(JSON.parse(json)));
}

const WITH_COMMAS = new Intl.NumberFormat("en-US", { maximumFractionDigits: 20 });

/** As `words.readable`: 12,300 and 0.0123, or 1.2×10⁻⁵ where those would be long. @param {number} value */
export function readable(value, digits = 3) {
  const size = Math.abs(value);
  if (value && (size < 1e-4 || size >= 1e7)) {
    const [mantissa, exponent] = value.toExponential(digits <= 3 ? 1 : digits - 1).split("e");
    const raised = [...String(Number(exponent))].map((sign) => "⁰¹²³⁴⁵⁶⁷⁸⁹"[Number(sign)] ?? "⁻").join("");
    return `${mantissa}×10${raised}`.replace("-", "−");
  }
  const rounded = size >= 10 ** digits ? Math.round(value) : Number(value.toPrecision(digits));
  return WITH_COMMAS.format(rounded + 0).replace("-", "−");
}

/** Reads 0.25, 0,25, 1/4 or 25%. Anything else is NaN. @param {string} text */
export function numberIn(text) {
  const [above, below = "1", more] = text
    .trim()
    .replace("−", "-")
    .replace(/^(-?\d*),(\d{1,2}|\d{4,})$|^(-?0),(\d+)$/, "$1$3.$2$4")
    .replace(/%$/, "/100")
    .split("/");
  return above === "" || more !== undefined ? NaN : Number(above) / Number(below);
}
