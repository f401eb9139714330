// Runs in a page before its own scripts. `await rendered()` ends once the server has answered the
// newest request for a run, and the page has drawn that answer.
//
// Streamlit's own state reads "notRunning" until a run has begun, and it merges requests, so neither
// that nor a count tells which request a finished run had seen. The server does echo one bit at once
// and in order, "run on save", which does nothing while no file is watched. So the bit is flipped
// just before each request, and the run that counts is one that begins after the last echo.
(() => {
  // Field numbers in Streamlit's messages. test_driver.py holds them to its definitions.
  const FIELDS = {
    rerun_script: 11,
    set_run_on_save: 6,
    fragment_id: 5,
    is_auto_rerun: 6,
    new_session: 4,
    script_finished: 6,
    session_status_changed: 9,
    run_on_save: 1,
  };
  const [PAGE_FINISHED, FRAGMENT_FINISHED] = [0, 3];
  const LONGEST_DEBOUNCE = 250;
  let line = { asked: 0, echoed: 0, hasBegun: false, isAnswered: true };

  /** The outermost fields of a protocol buffer, by number. */
  function fieldsOf(bytes) {
    const fields = {};
    let at = 0;
    const varint = () => {
      for (let value = 0, unit = 1; ; unit *= 128) {
        value += (bytes[at] & 127) * unit;
        if (!(bytes[at++] & 128)) return value;
      }
    };
    while (at < bytes.length) {
      const [tag, value] = [varint(), varint()];
      fields[tag >> 3] = tag & 7 ? bytes.subarray(at, at + value) : value;
      if (tag & 7) at += value;
    }
    return fields;
  }

  function hear({ data }) {
    const message = fieldsOf(new Uint8Array(data));
    const status = message[FIELDS.session_status_changed];
    if (status && (fieldsOf(status)[FIELDS.run_on_save] ?? 0) !== line.echoed % 2) line.echoed++;
    if (message[FIELDS.new_session]) line.hasBegun = line.echoed >= line.asked;
    const ending = message[FIELDS.script_finished];
    if (ending === PAGE_FINISHED || (ending === FRAGMENT_FINISHED && line.isFragment))
      line.isAnswered ||= line.hasBegun;
  }

  const { send } = WebSocket.prototype;
  WebSocket.prototype.send = function (bytes) {
    const request = fieldsOf(bytes)[FIELDS.rerun_script];
    if (request && !fieldsOf(request)[FIELDS.is_auto_rerun]) {
      if (line.socket !== this) line = { socket: this, asked: 0, echoed: 0 };
      this.addEventListener("message", hear);
      const isFragment = Boolean(fieldsOf(request)[FIELDS.fragment_id]?.length);
      Object.assign(line, { asked: line.asked + 1, isFragment, hasBegun: false, isAnswered: false });
      rendered.requests++;
      send.call(this, Uint8Array.of(FIELDS.set_run_on_save << 3, line.asked % 2));
    }
    send.call(this, bytes);
  };

  // A widget may hold its request back for a moment.
  const [timers, start, cancel] = [new Set(), setTimeout, clearTimeout];
  window.setTimeout = (action, delay = 0, ...more) => {
    const timer = start(() => {
      timers.delete(timer);
      action(...more);
    }, delay);
    if (delay <= LONGEST_DEBOUNCE) timers.add(timer);
    return timer;
  };
  window.clearTimeout = (timer) => {
    timers.delete(timer);
    cancel(timer);
  };

  const UNFINISHED = [
    "[data-drawing]",
    "[data-testid=stSkeleton]",
    "[data-testid=stApp]:not([data-test-script-state=notRunning][data-test-connection-state=CONNECTED])",
    "[data-testid=stBidiComponentRegular]:not(:has([data-view]))", // its view is not mounted yet
  ];
  const unfinished = () =>
    (!line.isAnswered && "a run") ||
    (timers.size && "a timer") ||
    UNFINISHED.find((each) => document.querySelector(each));
  const frame = () => new Promise(requestAnimationFrame);
  const idle = () => new Promise((then) => requestIdleCallback(then, { timeout: 1000 }));

  /** Work that is queued in the page runs before it is idle, and a resize is drawn a frame later. */
  async function rendered(patience, isOurTurn = () => false) {
    const deadline = performance.now() + patience;
    for (let clear = 0; clear < 3 && !isOurTurn(); ) {
      await (clear ? frame().then(idle) : new Promise((then) => start(then, 25)));
      clear = unfinished() ? 0 : clear + 1;
      if (!clear && performance.now() > deadline) throw new Error(`The page still waits for ${unfinished()}.`);
    }
  }
  window.rendered = Object.assign(rendered, { requests: 0, FIELDS });
})();
