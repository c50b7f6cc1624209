import { View } from 'arborcast/client';

const view = new View();
const socket = new WebSocket(`ws://${location.host}/`);
socket.binaryType = 'arraybuffer';
socket.onmessage = ({ data }) => {
  view.receive(data);
  draw();
};
socket.onclose = () => {
  document.querySelector('#budget').textContent = 'The server has stopped.';
};

const pen = document.querySelector('canvas').getContext('2d');

function draw() {
  if (!view.entities.has('dashboard')) return;
  const dashboard = JSON.parse(new TextDecoder().decode(view.entities.get('dashboard')));
  const { side, range, tiles, budget, viewers, elapsed } = dashboard;
  const megabytes = (bytes) => (bytes / 1e6).toFixed(1);
  document.querySelector('#budget').textContent =
    `${megabytes(budget.used)} of ${megabytes(budget.quota)} MB used, for ${viewers} viewers`;
  document.querySelector('#used').value = budget.used / budget.quota;
  document.querySelector('#elapsed').value = elapsed;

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
  for (const [id, state] of view.entities) {
    if (id === 'dashboard') continue;
    const [x, y] = new Float32Array(state.buffer);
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
