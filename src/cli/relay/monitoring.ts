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

type Link = Readings['links'][number];

/** Each has the label `node`, which names the far end. */
const LINK_METRICS: Record<string, [help: string, read: (link: Link) => number | undefined]> = {
  link_sent_bytes_total: ['Bytes of ticks forwarded to a node', ({ sentBytes }) => sentBytes],
  link_received_bytes_total: [
    'Bytes of ticks received from a node',
    ({ receivedBytes }) => receivedBytes,
  ],
  link_round_trip_ms: ['The round trip to another relay', ({ roundTripMs }) => roundTripMs],
};

/** Answers `/health`. */
export function healthCheck(read: () => Health): RequestListener {
  return ({ url }, response) => {
    const health = read();
    if (url?.split('?')[0] !== '/health') response.writeHead(404).end();
    else
      response
        .writeHead(health === 'ok' ? 200 : 503, { 'content-type': 'text/plain' })
        .end(`${health}\n`);
  };
}

/** Answers `/metrics` in Prometheus's format, and `/health`. */
export function monitoring(read: () => Readings): RequestListener {
  const registry = new Registry();
  collectDefaultMetrics({ register: registry });
  const register = (name: string, help: string, labelNames: string[]): Counter | Gauge => {
    const Metric = name.endsWith('_total') ? Counter : Gauge;
    return new Metric({ name: `arborcast_relay_${name}`, help, labelNames, registers: [registry] });
  };
  const totals = Object.entries(METRICS).map(
    ([name, [help, valueIn]]) => [register(name, help, []), valueIn] as const,
  );
  const byLink = Object.entries(LINK_METRICS).map(
    ([name, [help, valueIn]]) => [register(name, help, ['node']), valueIn] as const,
  );
  const otherwise = healthCheck(() => read().health);
  return async (request, response) => {
    if (request.url?.split('?')[0] !== '/metrics') return otherwise(request, response);
    const readings = read();
    for (const [metric, valueIn] of totals) {
      metric.reset();
      metric.inc(valueIn(readings));
    }
    for (const [metric, valueIn] of byLink) {
      metric.reset();
      for (const link of readings.links) {
        const value = valueIn(link);
        if (value !== undefined) metric.inc({ node: link.node }, value);
      }
    }
    const text = await registry.metrics();
    response.writeHead(200, { 'content-type': registry.contentType }).end(text);
  };
}
