// What a page refuses by itself, before anything is sent.

/** `reason` is a phrase. */
export class Unfit extends Error {
  constructor(reason) {
    super("unfit");
    this.reason = reason;
  }
}
