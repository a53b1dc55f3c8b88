// Runs inside a private network, keeps it alive, and forwards a loopback port to the unix socket in argv.
import { connect, createServer } from 'node:net';
import { pipeline } from 'node:stream';

const server = createServer((client) => pipeline(client, connect(process.argv[2]), client, () => {}));
server.listen(0, '127.0.0.1', () => console.log(JSON.stringify({ pid: process.pid, port: server.address().port })));

// Stdin ends when the test does, however it dies.
process.stdin.on('end', () => process.exit()).resume();
