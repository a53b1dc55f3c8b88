import type { Backend } from './backend.ts';
import { type Access, layered } from './rules.ts';

/** In a Seatbelt profile, the last rule that matches wins. */
const BASE = [
  '(version 1)',
  '(allow default)',
  '(deny file-write*)',
  '(allow file-write* (subpath "/dev"))',
  // Each of these has a program started outside the sandbox.
  '(deny appleevent-send lsopen job-creation)',
  '(deny signal process-info*)',
  '(allow signal process-info* (target same-sandbox))',
  '(deny sysctl-read (sysctl-name-prefix "kern.procargs"))',
  // To connect is neither to read nor to write, so sockets need rules of their own.
  '(deny network-outbound (remote unix-socket))',
  '(allow network-outbound (remote unix-socket (path-literal "/private/var/run/mDNSResponder")))',
];
const LOOPBACK_ONLY = [
  '(deny network-outbound (remote ip "*:*"))',
  '(allow network-outbound (remote ip "localhost:*"))',
];

const VERDICTS: Record<Access, { read: string; write: string; connect: string }> = {
  read: { read: 'allow', write: 'deny', connect: 'deny' },
  write: { read: 'allow', write: 'allow', connect: 'allow' },
  hide: { read: 'deny', write: 'deny', connect: 'deny' },
  scratch: { read: 'allow', write: 'allow', connect: 'deny' },
};

export const seatbelt: Backend = {
  program: 'sandbox-exec',
  advice: 'Install it (it is part of macOS, in /usr/bin) and start Sluice outside any other sandbox',
  staysAsParent: false,

  argumentsFor({ rules, network }) {
    const layers = layered(rules);
    // Paths go in as parameters, so that no name can change the profile.
    const perPath = layers.flatMap(({ access }, index) => {
      const { read, write, connect } = VERDICTS[access];
      const place = `(subpath (param "P${index}"))`;
      return [
        `(${read} file-read* ${place})`,
        `(${write} file-write* ${place})`,
        `(${connect} network-outbound (remote unix-socket ${place}))`,
      ];
    });
    // Resolving a path in a slot looks at each hidden folder on the way.
    const profile = [...BASE, ...(network ? [] : LOOPBACK_ONLY), ...perPath, '(allow file-read-metadata)'];
    return ['-p', profile.join('\n'), ...layers.flatMap(({ path }, index) => ['-D', `P${index}=${path}`])];
  },
};
