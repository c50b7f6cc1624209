import type { InputStream, ViewerInput } from '../../replication/clients/viewer-input.js';
import type { ViewerSession } from '../../replication/clients/viewer-session.js';
import type { InputAck } from '../../wire/input.js';
import type { RecordWriter } from '../../wire/records.js';
import type { ConnectionReport, Status } from '../../wire/status.js';

interface RelayedClient {
  readonly session: ViewerSession;
  readonly input: ViewerInput;
  readonly stream: InputStream;
  /** The totals in its last report. */
  bytes: number;
  stalls: number;
}

/** What comes back from the clients at one relay: their input, once and in order, and their totals. */
export class RelayedClients {
  /** By the grant's id. */
  readonly #clients = new Map<number, RelayedClient>();
  /** By the grant's id: what its client is to be told in the next tick. */
  readonly #acks = new Map<number, InputAck>();
  #sweepAtSize = 64;
  #startId = 0;
  /** How many inputs have come from this start of the relay, and what it was last told. */
  #received = 0;
  #told: { received: number; takesInput: boolean } | undefined;

  /** It outlasts the grant, since input may still be on its way. */
  add(grantId: number, session: ViewerSession, input: ViewerInput, onFlood: () => void): void {
    const stream = input.open({ onAck: (ack) => this.#acks.set(grantId, ack), onFlood });
    this.#clients.set(grantId, { session, input, stream, bytes: 0, stalls: 0 });
    if (this.#clients.size < this.#sweepAtSize) return;
    for (const [id, client] of this.#clients) if (!client.stream.isOpen) this.#clients.delete(id);
    this.#sweepAtSize = 64 + 2 * this.#clients.size;
  }

  /** `relayMs` is the relay's own round trip. Returns the calls that tell the game. */
  onStatus({ startId, firstInput, inputs, reports }: Status, relayMs: number): (() => void)[] {
    const calls: (() => void)[] = [];
    if (startId !== this.#startId) {
      for (const { input, stream } of this.#startId === 0 ? [] : this.#clients.values())
        calls.push(() => input.end(stream));
      this.#startId = startId;
      this.#received = 0;
      this.#told = undefined;
    }
    for (const report of reports) this.#onReport(report, relayMs);
    // After a gap, the relay sends them again.
    for (const { grantId, item } of firstInput <= this.#received
      ? inputs.slice(this.#received - firstInput)
      : []) {
      this.#received++;
      const client = this.#clients.get(grantId);
      if (!client) continue;
      const { input, stream } = client;
      calls.push(() => (item ? input.add(stream, item) : input.end(stream)));
    }
    return calls;
  }

  write(records: RecordWriter, takesInput: boolean, isKeyframe: boolean): void {
    for (const [grantId, ack] of this.#acks) records.ack(grantId, ack);
    this.#acks.clear();
    const received = this.#received;
    if (!isKeyframe && this.#told?.received === received && this.#told.takesInput === takesInput)
      return;
    this.#told = { received, takesInput };
    records.inputState({ startId: this.#startId, received, takesInput });
  }

  #onReport(report: ConnectionReport, relayMs: number): void {
    const { grantId, bytes, stalls, isStalled, bytesPerSecond, roundTripMs } = report;
    const client = this.#clients.get(grantId);
    if (!client) return;
    const { session } = client;
    session.sentBytes += Math.max(0, bytes - client.bytes);
    session.stalls += Math.max(0, stalls - client.stalls);
    session.isStalledAtRelay = isStalled;
    session.relayedBytesPerSecond = bytesPerSecond || Infinity;
    session.relayedRoundTripMs = roundTripMs === undefined ? undefined : roundTripMs + relayMs;
    Object.assign(client, { bytes, stalls });
  }
}
