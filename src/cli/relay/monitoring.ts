import type { RequestListener } from 'node:http';
import { Counter, collectDefaultMetrics, Gauge, Registry } from 'prom-client';
import type { RelayStats } from '../../index.js';

export type Health = 'ok' | 'draining' | 'no ticks';

export interface Readings extends RelayStats {
  readonly health: Health;
  readonly refusals: number;
}

const METRICS: Record<string, [help: string, read: (readings: Readings) => number]> = {
  healthy: ['1 while it gets ticks and is not draining', ({ health }) => Number(health === 'ok')],
  tick: ['The last tick that it has completed', ({ tick }) => tick],
  lag_ticks: ['Ticks that it has heard of but not completed', ({ lagTicks }) => lagTicks],
  keyframes_total: ['Times that it has had to catch up', ({ keyframes }) => keyframes],
  entities: ['Entities that it holds', ({ entities }) => entities],
  connections: ['Connected clients', ({ connections }) => connections],
  viewers: ['Clients that the origin has granted a viewer', ({ viewers }) => viewers],
  stalled_viewers: ['Viewers whose client does not acknowledge', ({ stalled }) => stalled],
  capped_viewers: ['Viewers with a cap', ({ capped }) => capped],
  pending_inputs: [
    'Inputs that the origin has not acknowledged',
    ({ pendingInputs }) => pendingInputs,
  ],
  sent_bytes_total: ['Bytes sent to clients and relays', ({ bytes }) => bytes],
  sent_frames_total: ['Frames sent to clients', ({ frames }) => frames],
  refused_tickets_total: ['Connections without a valid ticket', ({ refusals }) => refusals],
};

/** Answers `/health`, and `/metrics` in Prometheus's format. */
export function monitoring(read: () => Readings): RequestListener {
  const registry = new Registry();
  collectDefaultMetrics({ register: registry });
  const metrics = Object.entries(METRICS).map(([name, [help, valueIn]]) => {
    const Metric = name.endsWith('_total') ? Counter : Gauge;
    return {
      metric: new Metric({ name: `arborcast_relay_${name}`, help, registers: [registry] }),
      valueIn,
    };
  });
  return async ({ url }, response) => {
    const path = url?.split('?')[0];
    if (path === '/health') {
      const { health } = read();
      response
        .writeHead(health === 'ok' ? 200 : 503, { 'content-type': 'text/plain' })
        .end(`${health}\n`);
    } else if (path === '/metrics') {
      const readings = read();
      for (const { metric, valueIn } of metrics) {
        metric.reset();
        metric.inc(valueIn(readings));
      }
      const text = await registry.metrics();
      response.writeHead(200, { 'content-type': registry.contentType }).end(text);
    } else response.writeHead(404).end();
  };
}
