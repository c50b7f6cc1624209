import { show } from '../../errors.js';
import { checkSize } from '../../network/model/values.js';

/** Numbers the nodes of a log. Ids that look the same, and differ only in how their accents and spaces are encoded, are one node. */
export class Spellings {
  /** By node: its plain spelling if the file has that, and else the first. */
  readonly ids: string[] = [];
  readonly #byId = new Map<string, number>();
  readonly #byPlain = new Map<string, number>();
  readonly #respelt = new Set<number>();

  numberOf(id: string): number {
    // The id may be a slice of a long text, which a copy lets go.
    return this.#byId.get(id) ?? this.#add(structuredClone(id));
  }

  get notes(): string[] {
    return [...this.#respelt]
      .slice(0, 3)
      .map(
        (node) =>
          `${show(this.ids[node])} is written with its accents or spaces in more than one way, and taken for one node.`,
      );
  }

  #add(id: string): number {
    const plain = id.normalize().replace(/\s/g, ' ').trim();
    const node = this.#byPlain.get(plain) ?? this.ids.length;
    checkSize(node + 1, 0);
    if (node < this.ids.length) this.#respelt.add(node);
    if (node === this.ids.length || id === plain) this.ids[node] = id;
    this.#byPlain.set(plain, node);
    this.#byId.set(id, node);
    return node;
  }
}
