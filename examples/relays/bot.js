// A client. It keeps one View through every reconnect, so that replayed events are not told twice.
import { WebSocket } from 'ws';

const RETRY_MS = 100;

/** Feeds a view until the lobby closes. `onFrame` is called after each frame. */
export function play(login, view, onFrame) {
  const lobby = new WebSocket(login).on('error', () => {});
  const askForHome = () => lobby.send('');
  let feed;
  const hangUp = () => feed?.removeAllListeners('message').removeAllListeners('close').terminate();

  lobby.on('open', askForHome).on('close', hangUp);
  lobby.on('message', (address) => {
    hangUp();
    feed = new WebSocket(String(address)).on('error', () => {});
    feed.on('close', () => setTimeout(askForHome, RETRY_MS));
    feed.on('message', (frame) => {
      view.receive(frame);
      onFrame?.(frame);
    });
  });
}
