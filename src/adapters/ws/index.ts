export { type AttachOptions, attach, type PacingOptions } from './clients.js';
export { attachLink, type LinkOptions } from './links.js';
export type { Socket } from './socket.js';
