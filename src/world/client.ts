export { ArborcastError, type ErrorCode } from '../errors.js';
export { View } from './view.js';
