import { View } from 'arborcast/client';
import { byId, draw, make } from '../dom.js';
import { Interpolation } from './interpolation.js';

/** For this long after a slider has moved, the server's reports may still have its old value. */
const ECHO_MS = 1500;

const kB = (bytesPerSecond) =>
  `${(bytesPerSecond / 1000).toFixed(bytesPerSecond < 20_000 ? 1 : 0)} kB/s`;
const megabytes = (bytes) => (bytes / 1e6).toFixed(1);

const view = new View();
const interpolation = new Interpolation(view, (state) => [...new Float32Array(state.buffer)], 250);
const movedMs = { budget: -Infinity, cap: -Infinity };
let report;

const socket = new WebSocket(`ws://${location.host}/`);
socket.binaryType = 'arraybuffer';
socket.onmessage = ({ data }) =>
  typeof data === 'string' ? show(JSON.parse(data)) : view.receive(data);
socket.onclose = () => {
  byId('budget-effect').textContent = 'The server has stopped.';
  for (const name in movedMs) byId(name).disabled = true;
};
// A page that the browser has kept for going back has lost its socket.
addEventListener('pageshow', ({ persisted }) => persisted && location.reload());

for (const name in movedMs) {
  byId(name).oninput = () => {
    movedMs[name] = performance.now();
    socket.send(JSON.stringify({ [name]: label(name) }));
  };
}

/** Writes a slider's value beside it, and returns that in bytes a second; null for no cap. */
function label(name) {
  const slider = byId(name);
  const value = name === 'cap' && slider.value === slider.max ? null : 1000 * slider.value;
  byId(`${name}-value`).textContent = value ? kB(value) : 'none';
  slider.setAttribute('aria-valuetext', byId(`${name}-value`).textContent);
  return value;
}

function show(news) {
  report = news;
  const { side, tiles, period, page } = report;
  for (const name in movedMs) {
    const slider = byId(name);
    slider.disabled = false;
    if (performance.now() - movedMs[name] > ECHO_MS)
      slider.value = report[name] ? report[name] / 1000 : slider.max;
    label(name);
  }
  byId('period').textContent =
    `The budget is for periods of ${period.ms / 1000} s. After ${Math.floor(period.elapsedMs / 1000)} s of this one, ${megabytes(period.used)} of ${megabytes(period.quota)} MB are spent.`;
  byId('budget-effect').textContent = effectOfBudget(report);
  byId('cap-effect').textContent =
    `It is sent ${kB(page.sent)}, and would be sent ${kB(page.unlimited)} without the budget and a cap. Under a cap the ringed bot goes first, and the nearest get the most of what is left.`;

  const cells = Array.from({ length: side * side }, () => make('span'));
  for (const { column, row, ratio } of tiles) {
    const cell = cells[row * side + column];
    cell.textContent = Math.round(100 * ratio);
    cell.style.background = `hsl(24 95% ${96 - 40 * ratio}%)`;
  }
  byId('tiles').style.setProperty('--side', side);
  byId('tiles').replaceChildren(...cells);
  byId('bots').setAttribute('viewBox', `0 0 ${side} ${side}`);
}

/** Each sentence follows from the figures beside it. */
function effectOfBudget({ all, budget, isShort }) {
  const saved = Math.max(0, Math.round(100 * (1 - all.sent / all.unlimited)));
  return [
    `It sends ${kB(all.sent)}, and would send ${kB(all.unlimited)} without a budget:`,
    saved > 0
      ? `${saved}% is saved. Crowded tiles lose distant updates first, and then all slow down.`
      : 'nothing is dropped.',
    isShort && 'Even one update a second is too much, so it reports a shortfall.',
    !isShort &&
      all.sent > 1.05 * budget &&
      'That is above the budget, because it has spent less earlier in the period.',
  ]
    .filter(Boolean)
    .join(' ');
}

requestAnimationFrame(function animate() {
  requestAnimationFrame(animate);
  if (!report) return;
  const { range } = report;
  const marks = [...interpolation.positions()].flatMap(([id, [x, y]]) => {
    if (id !== 'bot0') return draw('circle', { class: 'member', cx: x, cy: y, r: 0.07 });
    const [left, top, width] = [Math.floor(x) - range, Math.floor(y) - range, 2 * range + 1];
    return [
      draw('circle', { class: 'frame', cx: x, cy: y, r: 0.16 }),
      draw('rect', { class: 'frame', x: left, y: top, width, height: width }),
    ];
  });
  byId('bots').replaceChildren(...marks);
});
