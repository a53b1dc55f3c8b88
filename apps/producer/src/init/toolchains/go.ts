import type { Toolchain } from './toolchain.ts';

export const go: Toolchain = (folder) => {
  if (!folder.has('go.mod')) return undefined;
  return { setup: folder.has('vendor/modules.txt') ? [] : ['go mod download'], validate: ['go test ./...'], keep: [] };
};
