import { useMemo } from 'preact/hooks';
import type { Diff as Changes, FileDiff } from '../diff.ts';
import { useLive } from './live.ts';
import { Problem } from './parts.tsx';

interface Props {
  task: string;
  candidate?: number;
  commit: string | undefined;
}

export const Diff = (props: Props) =>
  props.commit ? <Files key={props.commit} {...props} /> : <p class="empty">There is no work to show.</p>;

function Files({ task, candidate, commit }: Props) {
  const { data, problem } = useLive<Changes>('diff', { task, candidate }, true);
  const files = useMemo(() => data?.files.map((file) => <File key={file.name} {...file} />), [data]);
  if (!data) return <Problem text={problem} />;
  return (
    <>
      {data.files.length === 0 && <p class="empty">This work changes nothing.</p>}
      {files}
      {data.filesLeftOut > 0 && (
        <p class="empty">{`${data.filesLeftOut} more files are in commit ${commit?.slice(0, 12)}.`}</p>
      )}
    </>
  );
}

const File = ({ name, added, removed, lines, linesLeftOut }: FileDiff) => (
  <details class="file" open>
    <summary>
      <code>{name}</code> {added > 0 && <ins>+{added}</ins>} {removed > 0 && <del>−{removed}</del>}
    </summary>
    {lines.map(({ kind, number, text }, index) => (
      <div key={index} class={`line ${kind}`} data-number={number}>
        <span>{text}</span>
      </div>
    ))}
    {linesLeftOut > 0 && <p class="empty">{linesLeftOut} more lines are not shown.</p>}
  </details>
);
