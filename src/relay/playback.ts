import { PUBLIC } from '../world/entity.js';
import type { Stage, Traffic } from '../world/stage.js';
import { Seat } from '../world/viewer.js';
import type { Clients } from './clients.js';
import type { CompleteTick } from './inbox.js';
import { Needs } from './needs.js';
import type { RelayRecord, Seating } from './records.js';
import { Replica } from './replica.js';

/** Plays the ticks of one origin on a relay's stage: seats the viewers, and makes their frames. */
export class Playback {
  readonly stage: Stage;
  readonly needs: Needs;
  readonly #replica: Replica;
  readonly #clients: Clients;
  /** The last tick played. */
  #done = 0;
  /** The seat that replayed events are for, and the last tick whose events it has. */
  #replaying: { seat: Seat; after: number } | undefined;
  #hasSeatChanged = false;

  constructor(stage: Stage, clients: Clients) {
    this.stage = stage;
    this.needs = new Needs(stage.cells);
    this.#replica = new Replica(stage);
    this.#clients = clients;
  }

  /** Makes the frames of a tick. Calls to the game's code are added to `calls`. */
  assemble({ tick, isKeyframe, records }: CompleteTick, calls: (() => void)[]): Traffic {
    const { stage } = this;
    stage.scene.tick = tick;
    if (isKeyframe) this.#startOver(records);
    for (const record of records) {
      if (record.kind === 'seat') this.#seat(record);
      else if (record.kind === 'replay') this.#replay(record.tick, record.bytes);
      else if (record.kind !== 'unseat') this.#replica.apply(record);
      else {
        const { id, claim } = record;
        if (this.#clients.grants.get(id)?.claim === claim) this.#unseat(id);
        calls.push(this.#clients.dismiss(id, claim, 'refused'));
      }
    }
    this.needs.settle(tick);
    stage.look();
    if (this.#hasSeatChanged) this.#replica.forgetUnseen();
    const traffic = stage.assemble();
    stage.endTick();
    this.#done = tick;
    this.#replaying = undefined;
    this.#hasSeatChanged = false;
    return traffic;
  }

  /** A keyframe names all seats and entities, and gives each viewer a snapshot. */
  #startOver(records: readonly RelayRecord[]): void {
    const kept = new Set(records.map((record) => record.kind === 'seat' && record.id));
    for (const [id, seat] of this.stage.seats) {
      if (kept.has(id)) seat.miss([]);
      else this.#unseat(id);
    }
    this.#replica.clear();
  }

  #seat({ id, claim, tile, mask, isPaused, lostThrough }: Seating): void {
    const clients = this.#clients;
    const grant = clients.grants.get(id);
    const isSeated = grant?.claim === claim;
    if (isSeated) this.needs.watch(grant.seat.point, -1);
    else this.#unseat(id);
    const send = (frame: Uint8Array): void => clients.send(id, claim, frame);
    const seat = isSeated ? grant.seat : this.stage.seat(new Seat(id, { send }, this.stage.cells));
    if (!isSeated) clients.setGrant(id, { seat, claim });
    this.needs.watch(tile, 1);
    Object.assign(seat, { point: tile, mask, isPaused });
    // What a seat has had from this relay is not lost, even if the origin has forgotten it.
    if (!isSeated || lostThrough > this.#done) seat.lostThrough = lostThrough;
    this.#replaying = { seat, after: isSeated ? this.#done : 0 };
    this.#hasSeatChanged = true;
  }

  #replay(tick: number, bytes: Uint8Array): void {
    if (this.#replaying && tick > this.#replaying.after && tick < this.stage.scene.tick)
      this.#replaying.seat.miss([{ bytes: bytes.slice(), mask: PUBLIC, tick, order: 0 }]);
  }

  #unseat(id: string): void {
    const seat = this.stage.seats.get(id);
    if (!seat) return;
    this.needs.watch(seat.point, -1);
    this.stage.unseat(id);
    this.#clients.setGrant(id, undefined);
    this.#hasSeatChanged = true;
  }
}
