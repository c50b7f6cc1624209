import { View } from 'arborcast/client';
import { Interpolation } from './interpolation.js';

const element = (id) => document.getElementById(id);
const kB = (bytesPerSecond) =>
  `${(bytesPerSecond / 1000).toFixed(bytesPerSecond < 20_000 ? 1 : 0)} kB/s`;

const view = new View();
const interpolation = new Interpolation(view, (state) => [...new Float32Array(state.buffer)], 250);
let dashboard;

const socket = new WebSocket(`ws://${location.host}/`);
socket.binaryType = 'arraybuffer';
socket.onmessage = ({ data }) =>
  typeof data === 'string' ? explain(JSON.parse(data)) : view.receive(data);
socket.onclose = () => {
  element('budget-effect').textContent = 'The server has stopped.';
};

for (const name of ['budget', 'cap']) {
  const slider = element(name);
  slider.oninput = () => {
    const isOff = name === 'cap' && slider.value === slider.max;
    socket.send(JSON.stringify({ [name]: isOff ? null : 1000 * slider.value }));
  };
}

function explain(news) {
  dashboard = news;
  const { budget, cap, all, page, isShort } = dashboard;
  const thinning = dashboard.tiles.some(({ ratio }) => ratio > 0)
    ? 'Crowded tiles lose distant updates first. If that is not enough, all but a bot’s own slow down.'
    : 'That fits, so nothing is dropped.';
  element('budget-value').textContent = kB(budget);
  element('budget-effect').textContent =
    `It sends ${kB(all.sent)}, and would send ${kB(all.unlimited)} without a budget. ${isShort ? 'Even one update a second is too much, so it reports a shortfall.' : thinning}`;
  element('cap-value').textContent = cap ? kB(cap) : 'none';
  element('cap-effect').textContent =
    `It is sent ${kB(page.sent)}, and would be sent ${kB(page.unlimited)} without the budget and a cap. Under a cap the ringed bot goes first, and the nearest get the most of what is left.`;
}

const pen = document.querySelector('canvas').getContext('2d');
requestAnimationFrame(draw);

function draw() {
  requestAnimationFrame(draw);
  if (!dashboard) return;
  const { side, range, tiles } = dashboard;
  const size = pen.canvas.width / side;
  pen.fillStyle = '#f1f3f6';
  pen.fillRect(0, 0, side * size, side * size);
  pen.font = '24px system-ui, sans-serif';
  for (const { column, row, ratio } of tiles) {
    pen.fillStyle = `hsl(24 95% ${96 - 48 * ratio}%)`;
    pen.fillRect(column * size + 1, row * size + 1, size - 2, size - 2);
    pen.fillStyle = '#1c2430';
    pen.fillText(`${Math.round(100 * ratio)}%`, column * size + 8, row * size + 28);
  }

  pen.fillStyle = pen.strokeStyle = '#14509e';
  pen.lineWidth = 4;
  for (const [id, [x, y]] of interpolation.positions()) {
    pen.beginPath();
    pen.arc(x * size, y * size, id === 'bot0' ? 16 : 7, 0, 2 * Math.PI);
    if (id !== 'bot0') pen.fill();
    else {
      pen.stroke();
      const width = (2 * range + 1) * size;
      pen.strokeRect((Math.floor(x) - range) * size, (Math.floor(y) - range) * size, width, width);
    }
  }
}
