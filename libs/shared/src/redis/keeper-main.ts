// Ends the embedded Redis soon after its last client leaves. Arguments: its socket, and its process id as JSON.
import { setTimeout as sleep } from 'node:timers/promises';

const [socket = '', server = ''] = process.argv.slice(2);

// The command that started us is still starting too, and needs the processor more.
await sleep(500);
const { keep } = await import('./embedded-keeper.ts');
await keep(socket, server);
