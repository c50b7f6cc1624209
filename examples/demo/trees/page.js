import { algorithms } from 'arborcast';
import { byId, draw, make } from '../dom.js';
import { figuresOf } from './figures.js';
import { Game, RELAYS, SIDE } from './game.js';
import { TreeMap } from './map.js';

const SPEED = 0.25;
/** A tab that has been hidden does not catch up. */
const LONGEST_FRAME_MS = 200;
const REFRESH_MS = 200;
const CHOICES = {
  algorithm: algorithms.filter((name) => name !== 'exact'),
  maxDegree: [2, 3, 4, 6, Infinity],
  maxConnections: [3, 4, 6, 8, 12, Infinity],
};

const game = new Game();
const map = new TreeMap(byId('map'));
let chosen = { column: 2, row: 2 };
let isPaused = false;
const tileName = () => `${chosen.column},${chosen.row}`;
// For the browser's console.
window.game = game;

const buttons = Array.from({ length: SIDE * SIDE }, (_, i) => {
  const tile = { column: i % SIDE, row: Math.floor(i / SIDE) };
  const button = make('button', { type: 'button' }, `${tile.column},${tile.row}`);
  button.onclick = act(() => {
    chosen = tile;
  });
  return { ...tile, button };
});
byId('tiles').style.setProperty('--side', SIDE);
byId('tiles').append(...buttons.map(({ button }) => button));
byId('walkers').setAttribute('viewBox', `0 0 ${SIDE} ${SIDE}`);

byId('add').onclick = act(() => game.setPlayerCount(game.players.length + 5));
byId('remove').onclick = act(() => game.setPlayerCount(game.players.length - 5));
byId('kill').onclick = act(() => game.killBusiestRelay());
byId('revive').onclick = act(() => game.restartRelays());
byId('pause').onclick = act(() => {
  isPaused = !isPaused;
});
for (const [name, values] of Object.entries(CHOICES)) {
  const select = byId(name);
  select.append(
    ...values.map((value) => make('option', {}, value === Infinity ? 'any' : String(value))),
  );
  select.selectedIndex = values.indexOf(game.settings[name]);
  select.onchange = act(() => game.change(name, values[select.selectedIndex]));
}
addEventListener('resize', refresh);

function act(change) {
  return () => {
    change();
    refresh();
    animate();
  };
}

/** All that changes only now and then. */
function refresh() {
  const { players, relays, groups } = game;
  byId('tiles-title').textContent = `${players.length} players`;
  byId('map-title').textContent =
    `The tree of tile ${tileName()}, for ${groups.members(tileName()).length} of them`;
  byId('add').disabled = !game.canAddPlayers;
  byId('remove').disabled = players.length === 0;
  byId('kill').disabled = relays.size === 0;
  byId('revive').disabled = relays.size === RELAYS.length;
  byId('pause').setAttribute('aria-pressed', isPaused);
  for (const { column, row, button } of buttons) {
    const distance = Math.max(Math.abs(column - chosen.column), Math.abs(row - chosen.row));
    button.setAttribute('aria-pressed', distance === 0);
    button.classList.toggle('near', distance === 1);
  }
  const rows = figuresOf(game, tileName()).map(([name, ...figures]) =>
    make(
      'tr',
      {},
      make('th', { scope: 'row' }, name),
      ...figures.map((figure) => make('td', {}, figure)),
    ),
  );
  byId('figures').replaceChildren(...rows);
  map.showTree(game, tileName());
}

/** All that moves. */
function animate() {
  const { players, crowd, groups } = game;
  const members = new Set(groups.members(tileName()));
  const dots = players.map((id, i) =>
    draw('circle', {
      class: members.has(id) ? 'member' : 'outsider',
      cx: crowd.x[i],
      cy: crowd.y[i],
      r: 0.07,
    }),
  );
  byId('walkers').replaceChildren(...dots);
  map.showMessages(game, tileName());
}

let [lastMs, refreshedMs] = [0, -Infinity];
requestAnimationFrame(function frame(nowMs) {
  requestAnimationFrame(frame);
  const elapsedMs = Math.min(LONGEST_FRAME_MS, nowMs - lastMs);
  lastMs = nowMs;
  if (isPaused) return;
  game.run(SPEED * elapsedMs);
  animate();
  if (nowMs - refreshedMs < REFRESH_MS) return;
  refreshedMs = nowMs;
  refresh();
});
