import { type GameEvent, PUBLIC } from '../world/entity.js';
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
  readonly #epoch: number;
  /** The last tick played. */
  #done = 0;
  /** The seat that replayed events are for, and the last tick whose events it has. */
  #replaying: { seat: Seat; after: number } | undefined;
  #earlier: GameEvent[] = [];
  #hasSeatChanged = false;

  constructor(stage: Stage, clients: Clients, epoch: number) {
    this.#epoch = epoch;
    this.stage = stage;
    this.needs = new Needs(stage.cells);
    this.#replica = new Replica(stage);
    this.#clients = clients;
  }

  /** Makes the frames of a tick. `refuse` is told of each connection that the origin ends. */
  assemble(
    { tick, isKeyframe, records }: CompleteTick,
    refuse: (id: string, claim: number) => void,
  ): Traffic {
    const { stage } = this;
    stage.scene.tick = tick;
    if (isKeyframe) this.#startOver(records);
    for (const record of records) {
      if (record.kind === 'seat') this.#seat(record);
      else if (record.kind === 'earlier')
        this.#earlier.push({
          bytes: record.bytes.slice(),
          mask: PUBLIC,
          tick: record.tick,
          order: 0,
        });
      else if (record.kind === 'replay') this.#replay(record.indices);
      else if (record.kind !== 'unseat') this.#replica.apply(record);
      else {
        const { id, claim } = record;
        if (this.#clients.grants.get(id)?.claim === claim) this.#unseat(id);
        refuse(id, claim);
      }
    }
    this.needs.settle(tick);
    stage.look();
    if (this.#hasSeatChanged) this.#replica.forgetUnseen();
    const traffic = stage.assemble();
    stage.endTick();
    this.#done = tick;
    this.#replaying = undefined;
    this.#earlier = [];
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
    if (!isSeated || lostThrough > this.#done) seat.history = { epoch: this.#epoch, lostThrough };
    this.#replaying = { seat, after: isSeated ? this.#done : 0 };
    this.#hasSeatChanged = true;
  }

  #replay(indices: readonly number[]): void {
    const { seat, after = 0 } = this.#replaying ?? {};
    const { tick } = this.stage.scene;
    const events = indices.map((index) => this.#earlier[index]);
    seat?.miss(events.filter((event) => event?.tick > after && event.tick < tick));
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
