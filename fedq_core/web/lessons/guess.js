// A student's prediction in one edition of a lesson. It outlasts a reload, and is final once the answer is seen.

/** @type {Map<string, Guess>} */
const made = new Map();

export class Guess {
  choice = "";
  isFinal = false;
  /** @type {Scene["answer"]} */ answer = null;

  /** @param {string} edition */
  static of(edition) {
    const guess = made.get(edition) ?? new Guess(`fedq guess ${edition}`);
    made.set(edition, guess);
    return guess;
  }

  /** @param {string} key */
  constructor(key) {
    this.key = key;
    this.stored((storage) => ([this.choice, this.isFinal] = JSON.parse(storage.getItem(key) ?? '["", false]')));
  }

  /** @param {{choice?: string, answer?: Scene["answer"]}} news */
  take({ choice = this.choice, answer }) {
    if (!this.isFinal) this.choice = choice;
    if (answer) Object.assign(this, { answer, isFinal: true });
    this.stored((storage) => storage.setItem(this.key, JSON.stringify([this.choice, this.isFinal])));
  }

  /** @param {(storage: Storage) => unknown} use */
  stored(use) {
    try {
      use(sessionStorage);
    } catch {
      // A sandboxed frame has no storage.
    }
  }
}
