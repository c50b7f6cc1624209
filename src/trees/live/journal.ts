/** A tree whose edges a journal can put back. */
export interface JournalledTree {
  /** Gives a node its earlier parent, or none for −1. Depths may be wrong until `restoreDepth`. */
  restoreEdge(node: number, parent: number): void;
  restoreDepth(node: number): void;
}

/** A journal that has grown past this many entries gives back its memory when it is cleared. */
const KEPT_ENTRIES = 4096;
const NOTHING = (): void => {};

/**
 * What has changed since some moment, in order, so that it can be undone: a search's rejected move and a manager's
 * failed call alike. A mark is the journal's length at the moment to go back to.
 */
export class Journal {
  length = 0;
  /** For each entry: the tree in which a node's parent changed, or a function that undoes any other change. */
  readonly #owners: (JournalledTree | (() => void))[] = [];
  readonly #nodes: number[] = [];
  readonly #formerParents: number[] = [];

  recordEdge(tree: JournalledTree, node: number, formerParent: number): void {
    const entry = this.length++;
    this.#owners[entry] = tree;
    this.#nodes[entry] = node;
    this.#formerParents[entry] = formerParent;
  }

  record(undo: () => void): void {
    const entry = this.length++;
    this.#owners[entry] = undo;
    this.#nodes[entry] = this.#formerParents[entry] = -1;
  }

  rollBack(mark: number): void {
    const owners = this.#owners;
    const nodes = this.#nodes;
    for (let entry = this.length - 1; entry >= mark; entry--) {
      const owner = owners[entry];
      if (typeof owner === 'function') owner();
      else owner.restoreEdge(nodes[entry], this.#formerParents[entry]);
    }
    for (let entry = mark; entry < this.length; entry++) {
      const owner = owners[entry];
      if (typeof owner !== 'function') owner.restoreDepth(nodes[entry]);
    }
    this.length = mark;
  }

  /** Visits each node whose parent has been changed, perhaps back again, and perhaps more than once. */
  forEachEdge(visit: (tree: JournalledTree, node: number) => void): void {
    for (let entry = 0; entry < this.length; entry++) {
      const owner = this.#owners[entry];
      if (typeof owner !== 'function') visit(owner, this.#nodes[entry]);
    }
  }

  /** Makes all changes final, and lets go of what the entries refer to. */
  clear(): void {
    const owners = this.#owners;
    if (owners.length > KEPT_ENTRIES)
      owners.length = this.#nodes.length = this.#formerParents.length = 0;
    // Entries past the present length may be left from changes that were undone.
    for (let entry = 0; entry < owners.length && owners[entry] !== NOTHING; entry++)
      owners[entry] = NOTHING;
    this.length = 0;
  }
}
