import { WebSocket } from 'ws';

/** A client's WebSocket whose uplink can stall: what it sends, and its close, then wait. */
export class BotSocket extends WebSocket {
  static readonly #open = new Set<BotSocket>();
  #held: (() => void)[] | undefined;

  constructor(address: string) {
    super(address);
    BotSocket.#open.add(this);
    this.on('close', () => BotSocket.#open.delete(this));
  }

  /** Sockets that are opened later are not affected. */
  static stallOpenOnes(ms: number): void {
    for (const socket of BotSocket.#open) {
      const held: (() => void)[] = [];
      socket.#held = held;
      setTimeout(() => {
        socket.#held = undefined;
        for (const call of held) call();
      }, ms);
    }
  }

  override send(data: Uint8Array | string): void {
    this.#whenFree(() => super.send(data));
  }

  override close(code?: number, reason?: string | Buffer): void {
    this.#whenFree(() => super.close(code, reason));
  }

  #whenFree(call: () => void): void {
    if (this.#held) this.#held.push(call);
    else call();
  }
}
