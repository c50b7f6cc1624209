// The game on one peer: when main.js says so, it publishes numbers, and counts those of the others.
import { router } from './peer.js';

const heard = {};
router.on('message', (bytes, { sender }) => {
  heard[sender] ??= [];
  heard[sender].push(bytes[0]);
});
router.on('lost', ({ sender }) => console.error(`${router.id} has lost messages of ${sender}.`));

process.on('message', (order) => {
  if (order === 'report') process.send(heard);
  else router.publish('room', Uint8Array.of(order));
});
process.on('disconnect', () => process.exit());
process.send(router.id);
