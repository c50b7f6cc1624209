/** What a tile would send, and how readily it is thinned. */
export interface Load {
  readonly thinnable: number;
  /** A tile's ratio is the pressure times its weight, up to the cap. */
  readonly weight: number;
}

/**
 * The least pressure at which the tiles save `bytes` between them; infinite if they cannot. What a tile
 * at the cap cannot save falls to the others.
 */
export function pressureToSave(loads: readonly Load[], bytes: number, cap: number): number {
  if (bytes <= 0) return 0;
  // Each round caps the tiles that the last pressure took past the cap, which can only raise it.
  for (let pressure = 0; ; ) {
    let left = bytes;
    let slope = 0;
    for (const { thinnable, weight } of loads) {
      if (pressure * weight >= cap) left -= cap * thinnable;
      else slope += weight * thinnable;
    }
    if (slope === 0) return left > 0 ? Infinity : pressure;
    if (left / slope <= pressure) return pressure;
    pressure = left / slope;
  }
}
