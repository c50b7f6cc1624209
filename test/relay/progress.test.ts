import { expect, it } from 'vitest';
import { RelayProgress } from '../../src/relay/origin-side/relay-progress.js';

/** Plays a script on ticks of 100 ms with a timeout of 200 ms. Each line is an input, and what must follow from it. */
function play(script) {
  const progress = new RelayProgress(200);
  let tick = 0;
  const inputs = {
    link: () => progress.onLinkOpened(false),
    broker: () => progress.onLinkOpened(true),
    close: () => progress.onLinkClosed(),
    status: (heardTick, completedTick) => progress.onStatus({ heardTick, completedTick }),
    tick: () => progress.onTick(++tick, 100),
  };
  const lines = script.trim().split(/\s*\n\s*/);
  const transcript = lines.map((line) => {
    const [input] = line.split(' → ');
    const [name, ...args] = input.split(' ');
    const result = [inputs[name](...args.map(Number)), progress.state, progress.isUp && 'up'];
    return `${input} → ${result.filter(Boolean).join(' ')}`;
  });
  expect(transcript).toEqual(lines);
  return progress;
}

const STREAMING = `
  status 0 0 → probing
  tick → keyframe syncing up
  status 1 1 → streaming up
  tick → changes streaming up
  status 2 2 → streaming up`;

it('sends nothing until the relay has answered', () => {
  play(`
    tick → nothing offline
    link → probing
    tick → nothing probing
    status 0 0 → probing
    tick → keyframe syncing up`);
});

it('stops at the timeout, and waits for the link to drain before a keyframe', () => {
  play(`link → probing ${STREAMING}
    tick → changes streaming up
    tick → changes streaming up
    tick → changes streaming up
    tick → changes streaming up
    tick → nothing probing
    status 4 4 → probing
    tick → nothing probing
    status 6 6 → probing
    tick → keyframe syncing
    status 9 9 → streaming up`);
});

it('gives a keyframe twice the timeout', () => {
  play(`
    link → probing
    status 0 0 → probing
    tick → keyframe syncing up
    ${'tick → changes syncing up\n'.repeat(5)}
    tick → nothing probing`);
});

it('counts the time down from the tick after the link has closed', () => {
  const progress = play(`link → probing ${STREAMING}
    close → offline
    tick → nothing offline
    tick → nothing offline
    link → probing
    status 2 2 → probing
    tick → keyframe syncing`);
  expect(progress.downMs).toBe(200);
});

it('starts over with a relay that has forgotten its ticks', () => {
  play(`link → probing ${STREAMING}
    status 0 0 → probing
    tick → keyframe syncing`);
});

it.each([
  ['link', 'streaming up', 'changes streaming up'],
  ['broker', 'probing', 'keyframe syncing'],
])('knows whether a packet that a %s has not brought can still come', (kind, state, next) => {
  play(`${kind} → probing ${STREAMING}
    tick → changes streaming up
    status 3 2 → ${state}
    tick → ${next}`);
});
