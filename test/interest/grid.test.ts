import fc from 'fast-check';
import { expect, it } from 'vitest';
import { InterestGrid } from '../../src/index.js';
import { expectError } from '../support/errors.js';

it('subscribes to what a scan of all tiles finds, on open, bounded and wrapped maps', () => {
  const maps = fc.constantFrom(
    {},
    { columns: 4, rows: 2 },
    { columns: 6, rows: 3, torus: true },
    { columns: 1, rows: 1, torus: true },
  );
  const coordinate = fc.integer({ min: -60, max: 60 });
  const path = fc.array(fc.tuple(coordinate, coordinate), { size: 'medium' });
  const axis = Array.from({ length: 21 }, (_, i) => i - 10);
  fc.assert(
    fc.property(maps, fc.nat(2), path, (map, range, points) => {
      const grid = new InterestGrid({ tileSize: 10, hysteresis: 0, range, ...map });
      const isNear = (tile, at, count) => {
        const own = Math.floor(at / 10);
        if (count === undefined) return Math.abs(tile - own) <= range;
        if (tile < 0 || tile >= count) return false;
        if (map.torus) return axis.some((laps) => Math.abs(tile + laps * count - own) <= range);
        return Math.abs(tile - Math.max(0, Math.min(count - 1, own))) <= range;
      };
      const held = new Set();
      for (const [x, y] of points) {
        const { entered, left } = grid.move('p', x, y);
        expect(left.filter((tile) => !held.delete(tile))).toEqual([]);
        expect(entered.filter((tile) => held.has(tile) || !held.add(tile))).toEqual([]);
        const rows = axis.filter((row) => isNear(row, y, map.rows));
        const scan = axis
          .filter((column) => isNear(column, x, map.columns))
          .flatMap((column) => rows.map((row) => `${column},${row}`));
        expect(held).toEqual(new Set(scan));
      }
      expect(new Set(grid.remove('p').left)).toEqual(held);
    }),
  );
});

it('changes tile only well past a border, also across the seam of a torus', () => {
  const tiles = (options, xs) => {
    const grid = new InterestGrid({ tileSize: 10, hysteresis: 2, ...options });
    return xs.map((x) => grid.move('p', x, 5) && grid.tileOf('p')).join(' ');
  };
  expect(tiles({}, [0.5, -1.9, -2.1, 1.9, 2.1])).toBe('0,0 0,0 -1,0 -1,0 0,0');
  expect(tiles({ columns: 5, rows: 5, torus: true }, [0.5, 48.5, 47.5, 1.5, 2.5])).toBe(
    '0,0 0,0 4,0 4,0 0,0',
  );
});

it.each([Number.NaN, Infinity, 1e300, '5', undefined])(
  'refuses the coordinate %o, and changes nothing',
  (x) => {
    const grid = new InterestGrid({ tileSize: 10 });
    grid.move('p', 5, 5);
    expectError(() => grid.move('p', 50, x), 'INVALID_POSITION', /coordinate/);
    expect(grid.tileOf('p')).toBe('0,0');
  },
);
