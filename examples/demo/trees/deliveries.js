const PAYLOAD_BYTES = 8;
/** Ends each payload, so that a message can be told from a router's own records. */
const SIGNATURE = 0xa7b0_7ca5;
/** A member is owed what is published once its routes have surely reached it. */
const JOINING_MS = 500;
/** A message that has not arrived after this long counts as lost. */
const PATIENCE_MS = 5000;

/** Counts the messages that arrive, and those that do not though sender and member both stay in the group. */
export class Deliveries {
  trees = { arrived: 0, lost: 0 };
  /** A central server delivers everything while it is up, and nothing while it is down. */
  central = { arrived: 0, lost: 0 };
  /** By number, until they are settled. */
  #messages = new Map();
  #count = 0;
  /** By tile and player. */
  #joinedAt = new Map();
  #game;

  constructor(game) {
    this.#game = game;
  }

  publish(router, tile) {
    const { groups, overlay, isCentreUp } = this.#game;
    const hasSettledIn = (id) => this.#isMemberSince(tile, id, overlay.now - JOINING_MS);
    const payload = new Uint8Array(Uint32Array.of(this.#count, SIGNATURE).buffer);
    const owed = groups.members(tile).filter((id) => id !== router.id && hasSettledIn(id));
    if (!hasSettledIn(router.id)) return;
    this.#messages.set(this.#count++, {
      tile,
      sender: router.id,
      at: overlay.now,
      owed: new Set(owed),
    });
    this.central[isCentreUp ? 'arrived' : 'lost'] += owed.length;
    router.publish(tile, payload);
  }

  arrive(payload, id) {
    if (this.#messageIn(payload)?.owed.delete(id)) this.trees.arrived++;
  }

  /** The tile of the message in a record; undefined for any other record. */
  tileOf(record) {
    return record.length > PAYLOAD_BYTES ? this.#messageIn(record)?.tile : undefined;
  }

  follow(changes) {
    for (const { group, joined, left } of changes) {
      for (const id of joined) this.#joinedAt.set(`${group} ${id}`, this.#game.overlay.now);
      for (const id of left) this.#joinedAt.delete(`${group} ${id}`);
    }
  }

  settle() {
    for (const [number, { tile, sender, at, owed }] of this.#messages) {
      if (this.#game.overlay.now - at < PATIENCE_MS) return;
      const stays = (id) => this.#isMemberSince(tile, id, at);
      if (stays(sender)) this.trees.lost += [...owed].filter(stays).length;
      this.#messages.delete(number);
    }
  }

  #isMemberSince(tile, id, time) {
    return this.#joinedAt.get(`${tile} ${id}`) <= time;
  }

  #messageIn(bytes) {
    const [number, signature] = new Uint32Array(bytes.slice(-PAYLOAD_BYTES).buffer);
    return signature === SIGNATURE ? this.#messages.get(number) : undefined;
  }
}
