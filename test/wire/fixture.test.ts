// docs/frames.json is what clients in other languages are tested with. Its frames are never made anew, so it also pins the format.
import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { View } from '../../src/index.js';

const hex = (bytes) => Buffer.from(bytes).toString('hex');

it.each(JSON.parse(readFileSync('docs/frames.json')))('$name', ({ frames }) => {
  const view = new View();
  let made = {};
  view.on('lost', () => Object.assign(made, { lost: true }));
  view.on('event', (bytes, { tick }) => made.events.push({ tick, bytes: hex(bytes) }));
  view.on('frame', (moment) => Object.assign(made, moment));
  for (const { bytes, ...expected } of frames) {
    made = { lost: false, events: [] };
    try {
      view.receive(Buffer.from(bytes, 'hex'));
      made.entities = Object.fromEntries([...view.entities].map(([id, state]) => [id, hex(state)]));
    } catch ({ code }) {
      made = { error: code };
    }
    expect(made).toEqual(expected);
  }
});
