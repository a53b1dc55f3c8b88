import { basename } from 'node:path';
import { matchesAny } from '#shared/claims';
import type { RunSettings } from '#shared/settings/schema';

const isManifest = matchesAny([
  '*.lock',
  '*.lockb',
  '*.lockfile',
  '*-lock.{json,yaml}',
  '*.lock.json',
  '{package,npm-shrinkwrap,composer,deno}.json',
  'pnpm-workspace.yaml',
  '.{npmrc,yarnrc,yarnrc.yml,nvmrc,python-version,tool-versions}',
  '{pyproject,Cargo,rust-toolchain,pixi,libs.versions}.toml',
  '*{requirements,constraints}*.{txt,in}',
  'setup.{py,cfg}',
  'environment.{yml,yaml}',
  '{Pipfile,Gemfile,mix.exs,pom.xml,pubspec.yaml,Package.swift,Package.resolved}',
  'go.{mod,sum,work}',
  '*.{gemspec,gradle,gradle.kts,csproj,fsproj}',
]);

/** Whether a change to a path means that `setup` has to run again: manifests, lockfiles and the files that it names. */
export function setupInputs(settings: RunSettings): (path: string) => boolean {
  const words = settings.setup.flatMap((line) => line.split(/[\s;&|<>()'"=]+/));
  const named = new Set(words.map((word) => word.replace(/^\.\//, '')));
  if (named.has('make')) named.add('Makefile');
  const isListed = matchesAny(settings.setup_inputs);
  return (path) => named.has(path) || isListed(path) || isManifest(basename(path));
}
