export { type AoiReport, type AoiScenario, simulateAoi } from './aoi.js';
export { modelledCities } from './cities.js';
export { Crowd, type CrowdOptions } from './crowd.js';
export { overlayOf } from './overlay.js';
export { type WaxmanOptions, waxmanNetwork } from './waxman.js';
