import fc from 'fast-check';
import { expect, test } from 'vitest';
import { OutputTail } from '#shared/output-tail';

test('after every write it holds exactly the end of all that was written', () => {
  const chunks = fc.array(fc.string({ unit: 'binary', maxLength: 40 }), { maxLength: 60, size: 'max' });
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 30 }), chunks, (length, pieces) => {
      const tail = new OutputTail(length);
      let all = '';
      for (const piece of pieces) {
        tail.write(piece);
        all += piece;
        expect(tail.text).toBe(all.slice(-length));
      }
    }),
    { seed: 1 },
  );
});
