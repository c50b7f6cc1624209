export { type AttachOptions, attach, type HomeOptions } from './clients.js';
export { attachLink, type LinkOptions } from './links.js';
export { type ListenOptions, listen, type OriginServer } from './listen.js';
export type { PacingOptions } from './pacing.js';
export type { Socket } from './socket.js';
