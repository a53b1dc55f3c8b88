import { parse } from 'smol-toml';
import type { Toolchain } from './toolchain.ts';

export const rust: Toolchain = (folder) => {
  if (!folder.has('Cargo.toml')) return undefined;
  const isWorkspace = 'workspace' in parse(folder.read('Cargo.toml'));
  return {
    setup: [folder.has('Cargo.lock') ? 'cargo fetch --locked' : 'cargo fetch'],
    validate: [isWorkspace ? 'cargo test --workspace' : 'cargo test'],
    keep: ['target'],
  };
};
