/** Of frames, and of the messages between an origin and its relays. docs/wire-format.md specifies both. */
export const FRAME_VERSION = 2;
export const MESSAGE_VERSION = 3;

/** The most bytes of a state, of an event, and of an id in UTF-8. */
export const MAX_PAYLOAD_BYTES = 65_535;
/** The most bytes of a channel's or a space's name, in UTF-8. */
export const MAX_NAME_BYTES = 256;
export const MAX_VIEWER_CHANNELS = 1000;
export const MAX_ENTITY_CHANNELS = 256;

/** No message between an origin and its relays is longer, and a longer one is refused. */
export const MAX_MESSAGE_BYTES = 1_048_576;
export const MAX_RELAYS = 256;
/** The most characters of a relay's name. */
export const MAX_RELAY_NAME_LENGTH = 100;
export const MAX_ADDRESS_BYTES = 500;
/** The most that one relay is sent through a broker in one tick. Redis ends a subscriber that is 32 MiB behind. */
export const MAX_BROKERED_TICK_BYTES = 25_165_824;
