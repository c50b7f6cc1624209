/** Holds the numbered inputs that one bot has sent against those that the game has heard from it. */
export class InputAudit {
  sent = 0;
  /** Inputs that came twice, out of order, or under another viewer's id. */
  wrong = 0;
  readonly #player: number;
  readonly #heard = new Set<number>();
  readonly #reported = new Set<number>();
  #last = -1;

  constructor(player: string) {
    this.#player = Number(player);
  }

  send(send: (bytes: Uint8Array) => boolean): void {
    if (send(new Uint8Array(Uint32Array.of(this.#player, this.sent).buffer))) this.sent++;
  }

  hear(bytes: Uint8Array): void {
    const [player, number] = new Uint32Array(bytes.slice().buffer);
    if (player !== this.#player || number <= this.#last) this.wrong++;
    this.#last = Math.max(this.#last, number);
    this.#heard.add(number);
  }

  /** Takes those that `dial` has given up. */
  report(inputs: readonly Uint8Array[]): void {
    for (const bytes of inputs) this.#reported.add(new Uint32Array(bytes.slice().buffer)[1]);
  }

  /** How many of the inputs from `first` up to `end` have not been heard. */
  lostBetween(first: number, end: number): number {
    return this.#unheard(first, end).length;
  }

  get lostInSilence(): number {
    return this.#unheard(0, this.sent).filter((number) => !this.#reported.has(number)).length;
  }

  #unheard(first: number, end: number): number[] {
    const numbers = Array.from({ length: end - first }, (_, i) => first + i);
    return numbers.filter((number) => !this.#heard.has(number));
  }
}
