/**
 * The programs that Sluice and its tests need, and each one's package for apt, Homebrew and conda-forge.
 *
 *   for        'start' is needed by everything; 'test' only by the tests
 *   names      any of these on PATH will do
 *   elsewhere  other names and places that will do, which are linked as the first name
 *   version    the flag that prints it, if not --version
 *   atLeast    the oldest version that works
 *   inDeb      its path in the Debian package, if not bin/NAME or usr/bin/NAME; false if it works only when installed
 */
export const PROGRAMS = [
  { for: 'start', names: ['git'], atLeast: '2.38', apt: 'git', brew: 'git', conda: 'git', inDeb: false },
  {
    for: 'start',
    names: ['redis-server', 'valkey-server'],
    atLeast: '6.2',
    apt: 'redis-server',
    brew: 'redis',
    conda: 'redis-server',
  },
  { for: 'start', only: 'linux', names: ['bwrap'], apt: 'bubblewrap', conda: 'bubblewrap' },
  { for: 'test', names: ['tmux'], version: '-V', apt: 'tmux', brew: 'tmux', conda: 'tmux' },
  { for: 'test', names: ['openssl'], version: 'version', apt: 'openssl', brew: 'openssl', conda: 'openssl' },
  { for: 'test', only: 'linux', names: ['ps'], apt: 'procps', conda: 'procps-ng' },
  {
    for: 'test',
    only: 'linux',
    names: ['ip'],
    elsewhere: ['/usr/sbin/ip', '/sbin/ip'],
    version: '-V',
    apt: 'iproute2',
  },
  {
    for: 'test',
    names: ['chromium'],
    elsewhere: [
      'chromium-browser',
      'google-chrome',
      '/Applications/Chromium.app/Contents/MacOS/Chromium',
      '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
    ],
    apt: 'chromium',
    brew: 'homebrew/cask/google-chrome',
    inDeb: 'usr/lib/chromium/chromium',
  },
];
