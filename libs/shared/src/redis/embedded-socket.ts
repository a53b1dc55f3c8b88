import { connect } from 'node:net';

/** The name of the keeper's connection, which does not count as a client. */
export const KEEPER_NAME = 'sluice-keeper';

export const listens = (socket: string): Promise<boolean> =>
  new Promise((resolve) => {
    const link = connect(socket, () => {
      link.destroy();
      resolve(true);
    }).on('error', () => resolve(false));
  });

/** Redis listens before it has read its data, and answers PING only afterwards. */
export const answersPing = (socket: string): Promise<boolean> =>
  new Promise((resolve) => {
    const link = connect(socket, () => link.write('PING\r\n'));
    link.setTimeout(1000, () => link.destroy());
    link.on('error', () => {}).on('close', () => resolve(false));
    link.once('data', (reply) => {
      link.destroy();
      resolve(String(reply).startsWith('+PONG'));
    });
  });
