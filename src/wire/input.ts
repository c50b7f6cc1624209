// How a client numbers its inputs, and what it is told of them. docs/wire-format.md has `dial`'s form of both.

/** Says which numbers the inputs that follow on a connection have. */
export interface InputNumbering {
  /** A random number that tells this client from the viewer's others. */
  readonly sender: number;
  /** The number of the next input. A client counts from 0, over all its connections. */
  readonly first: number;
  /** The number of the first input that it has never sent before. */
  readonly firstNew: number;
}

export interface InputAck {
  /** No input below this number need be sent again. */
  readonly settled: number;
  /** The inputs below this number that were not acknowledged before may never have been heard. */
  readonly lostBelow: number;
}

export type InputItem = Uint8Array | InputNumbering;
