import type { Outlook } from '../world/assembler.js';
import type { Cell, Cells } from '../world/cells.js';
import { isShown } from '../world/entity.js';
import type { Stage } from '../world/stage.js';
import { Needs } from './needs.js';
import type { RecordWriter } from './records.js';
import { RemoteSeat } from './remote-seat.js';
import { Replays } from './replay.js';
import { farthestDue, isNew } from './topics.js';

/** A client's request, with the last tick that the relay had heard when it passed that on. */
export interface Claim {
  readonly claim: number;
  readonly heard: number;
}

/** A viewer whose client is connected to the relay, and what the relay has been told of it. */
interface Booking {
  readonly seat: RemoteSeat;
  readonly claim: number;
  readonly firstTick: number;
  outlook: Outlook | undefined;
  isPaused: boolean;
}

/** Writes what one relay must know beside the topics: its viewers, and what they come to see. */
export class Briefing {
  needs: Needs;
  readonly #relay: string;
  readonly #stage: Stage;
  readonly #cells: Cells;
  readonly #records: RecordWriter;
  readonly #replays: Replays;
  readonly #bookings = new Map<string, Booking>();
  /** The cells that some viewer sees nearer than before, with the tier in which the relay had them. */
  readonly #nearer = new Map<Cell, number>();

  constructor(relay: string, stage: Stage, records: RecordWriter) {
    this.#relay = relay;
    this.#stage = stage;
    this.#cells = stage.cells;
    this.#records = records;
    this.#replays = new Replays(records);
    this.needs = new Needs(stage.cells);
  }

  /** `done` is the last tick that the relay is known to have completed. */
  write(claims: ReadonlyMap<string, Claim>, done: number, isKeyframe: boolean): Uint8Array[] {
    const { tick } = this.#stage.scene;
    this.#replays.begin(isKeyframe ? tick : done);
    if (isKeyframe) this.#startOver(done);
    for (const [id, booking] of this.#bookings)
      if (this.#seatOf(id) !== booking.seat) this.#cancel(id, booking.claim);
    for (const [id, claim] of claims) this.#answer(id, claim);
    for (const [id, booking] of this.#bookings) {
      // One that was seated needs only what the relay has missed. Without a seat, the relay goes on claiming one.
      if (booking.outlook || booking.firstTick <= done || this.#replays.hasRoom)
        this.#follow(booking, done);
      else this.#bookings.delete(id);
    }
    this.needs.settle(tick);
    this.#catchUp();
    return this.#records.take();
  }

  #startOver(done: number): void {
    this.#records.setup(this.#stage.options);
    this.needs = new Needs(this.#cells);
    // A relay that has just started numbers its connections anew.
    if (done === 0) this.#bookings.clear();
    for (const booking of this.#bookings.values()) booking.outlook = undefined;
  }

  /** The viewer with an id, if this relay is its home. Nothing else lets a client see anything. */
  #seatOf(id: string): RemoteSeat | undefined {
    const seat = this.#stage.seats.get(id);
    return seat instanceof RemoteSeat && seat.home === this.#relay ? seat : undefined;
  }

  #answer(id: string, { claim, heard }: Claim): void {
    const booking = this.#bookings.get(id);
    if (booking?.claim === claim) return;
    if (booking) this.#cancel(id, booking.claim);
    if (claim === 0) return;
    const seat = this.#seatOf(id);
    const firstTick = this.#stage.scene.tick;
    if (seat && seat.reusedAt <= heard)
      this.#bookings.set(id, { seat, claim, firstTick, outlook: undefined, isPaused: false });
    else this.#records.unseat(id, claim);
  }

  #cancel(id: string, claim: number): void {
    const { outlook } = this.#bookings.get(id) as Booking;
    if (outlook) this.needs.watch(this.#cells.tileOf(outlook.cell), -1);
    this.#bookings.delete(id);
    this.#records.unseat(id, claim);
  }

  #follow(booking: Booking, done: number): void {
    const { seat, claim, firstTick, outlook: before } = booking;
    const { id, isPaused } = seat;
    const withheld = before
      ? undefined
      : seat.recent.findLast(({ mask }) => !isShown(mask, seat.mask));
    const lostThrough = Math.max(seat.lostThrough, withheld?.tick ?? 0);
    const outlook = seat.outlook as Outlook;
    if (outlook === before && isPaused === booking.isPaused) return;

    const cells = this.#cells;
    const tile = cells.tileOf(outlook.cell);
    this.#records.seat({ id, claim, tile, mask: outlook.mask, isPaused, lostThrough });
    if (before) this.needs.watch(cells.tileOf(before.cell), -1);
    else this.#replay(seat, firstTick > done ? 0 : done);
    this.needs.watch(tile, 1);

    const hasOnlyMoved = before?.mask === outlook.mask && isPaused === booking.isPaused;
    for (const cell of cells.sight(outlook.cell)) {
      if (!hasOnlyMoved || cells.tierOf(outlook.cell, cell) < cells.tierOf(before.cell, cell))
        this.#nearer.set(cell, this.needs.nearest(cell));
    }
    booking.outlook = outlook;
    booking.isPaused = isPaused;
  }

  #replay({ recent, mask }: RemoteSeat, after: number): void {
    const { tick } = this.#stage.scene;
    this.#replays.write(
      recent.filter(
        (event) => event.tick > after && event.tick < tick && isShown(event.mask, mask),
      ),
      tick,
    );
  }

  /** Sends the entities that the relay lacks, or whose latest state was thinned away from it. */
  #catchUp(): void {
    for (const [cell, tierBefore] of this.#nearer) {
      const tier = this.needs.nearest(cell);
      for (const entity of cell.entities) {
        const isKnown = tierBefore < Infinity || isNew(entity);
        const isOnItsWay = isKnown && farthestDue(entity, this.#cells.tiers.last) >= tier;
        if (entity.had < tierBefore && !isOnItsWay) this.#records.put(entity);
      }
    }
    this.#nearer.clear();
  }
}
