export { type AttachOptions, attach } from './clients.js';
export { attachLink, type LinkOptions } from './links.js';
export type { PacingOptions } from './pacing.js';
export type { Socket } from './socket.js';
