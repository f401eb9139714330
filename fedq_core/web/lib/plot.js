// Keeps one Plotly chart alive and updates it in place. st.plotly_chart builds a new one at every
// change and draws it twice, which takes several times as long.
import { saveFile, themeOf } from "./dom.js";

const GRID = "rgba(133,139,150,0.22)";
const SAVED_WIDTH = 720; // so that the text stays legible in a paper's column
const NARROW = 520;
const PRINT = { ink: "#22252b", paper: "white", family: "Helvetica, Arial, sans-serif", shadow: "none" };
const REMARK = /<br><span style="font-size:0.93em">.*?<\/span>/g; // as `style.remark` writes it

/** @param {string} spec @param {Omit<Theme, "dark"> & {shadow?: string}} theme @returns {Chart} */
function themed(spec, { ink, paper, family, shadow }) {
  const { data, layout } = JSON.parse(spec);
  const axis = { gridcolor: GRID, zerolinecolor: "rgb(133,139,150)", linecolor: GRID };
  const halo = { font: { shadow: shadow ?? Array(6).fill(`0 0 2px ${paper}`).join() } }; // where a curve crosses a label
  layout.template = {
    layout: {
      font: { color: ink, family },
      paper_bgcolor: paper,
      plot_bgcolor: paper,
      hoverlabel: { bgcolor: paper, bordercolor: GRID, font: { color: ink } },
      modebar: { bgcolor: "rgba(0,0,0,0)", color: "rgb(133,139,150)", activecolor: ink },
      xaxis: { ...axis, showgrid: false, showline: true, ticks: "outside", tickcolor: GRID },
      yaxis: axis,
      annotationdefaults: halo,
      shapedefaults: { label: halo },
    },
  };
  return { data, layout };
}

/**
 * Downloads a chart as SVG, on white and without its commentary, as `printing.as_figure` does.
 * @param {Chart} chart @param {string} name @param {number} [width] @param {number} [height]
 */
export async function saveAsSvg(chart, name, width = SAVED_WIDTH, height = chart.layout.height) {
  const { data, layout } = themed(JSON.stringify(chart.layout.meta?.printed ?? chart), PRINT);
  for (const kind of ["annotations", "shapes"])
    layout[kind] = layout[kind]?.filter((/** @type {{name?: string}} */ each) => each.name !== "commentary");
  for (const note of layout.annotations ?? []) note.text = note.text.replace(REMARK, "");
  // On the page, the key to the pins' letters is outside the chart.
  if (layout.meta?.key?.length) {
    layout.title = {
      text: layout.meta.key.join("<br>"),
      x: 0.02,
      y: 1,
      yanchor: "top",
      pad: { t: 14 },
      font: { size: 13 },
    };
    layout.margin.t += 18 * layout.meta.key.length;
  }
  const filename = `fedq ${name}`.toLowerCase().replace(/\W+/g, "-");
  const wide = layout.width ?? Math.max(Math.min(width, SAVED_WIDTH), layout.meta?.narrowest ?? 0);
  const curves = data.filter(({ legendgroup }) => legendgroup !== "commentary");
  const image = { format: "svg", imageDataOnly: true, width: wide, height };
  saveFile(`${filename}.svg`, await Plotly.toImage({ data: curves, layout }, image), "image/svg+xml");
}

export class Plot {
  spec = "";
  drawn = "";

  /** @param {HTMLElement} box @param {HTMLElement} whole What fills the screen. */
  constructor(box, whole = box) {
    this.box = /** @type {PlotlyElement} */ (box);
    const enlarge = () => (document.fullscreenElement ? document.exitFullscreen() : whole.requestFullscreen());
    const buttons = [
      { name: "Save as SVG", icon: Plotly.Icons.camera, click: () => this.save() },
      ...(document.fullscreenEnabled ? [{ name: "Full screen", icon: Plotly.Icons.autoscale, click: enlarge }] : []),
    ];
    this.config = { displaylogo: false, modeBarButtons: [buttons] };
  }

  /**
   * Draws at the box's size, unless it is drawn so already. `adapt` may change the layout.
   * @param {Chart} chart @param {(layout: Chart["layout"]) => void} [adapt]
   */
  draw(chart, adapt) {
    const { box, config } = this;
    const [theme, width, height] = [themeOf(box), box.clientWidth, box.clientHeight];
    this.spec = JSON.stringify(chart);
    const state = [this.spec, theme.ink, width, height].join();
    if (state === this.drawn || !width) return;
    this.drawn = state;
    const swaps = (theme.dark && chart.layout.meta?.dark) || {};
    const { data, layout } = themed(
      this.spec.replace(/#[0-9A-F]{6}/g, (colour) => swaps[colour] ?? colour),
      theme,
    );
    Object.assign(layout, { width: Math.max(width, layout.meta?.narrowest ?? 0), height });
    if (width < NARROW && layout.xaxis?.nticks) Object.assign(layout.xaxis, { nticks: 4, tickangle: 0 });
    adapt?.(layout);
    Plotly.react(box, { data, layout, config });
  }

  save() {
    const { width, height } = this.box._fullLayout;
    saveAsSvg(JSON.parse(this.spec), this.box.ariaLabel ?? "chart", width, height);
  }

  remove() {
    Plotly.purge(this.box);
  }
}
