/** Pictures of a file's pages. The service draws them and keeps nothing, so each request sends the file. */
import { h } from "./dom.js";

const WIDTH = 1600; // pixels
const MOST_AT_ONCE = 10;
const BYTES_PER_PAGE = 500_000; // the more there is to send, the more pages are asked for at once

const drawn = new WeakMap(); // each file's JPEGs, in memory for as long as the file is
const key = (index, { turn }) => `${index} ${turn}`;

/** A picture that has been fetched, or undefined. */
export const pictureOf = (file, pages, index) => drawn.get(file)?.get(key(index, pages[index]));

/** Fetch the picture of one page, and perhaps of some that follow. `request` is a `Latest`. */
export function fetchPictures(request, endpoint, file, pages, first, { done, failed }) {
  const { turn, width, height } = pages[first];
  const most = Math.min(1 + Math.ceil(file.size / BYTES_PER_PAGE), MOST_AT_ONCE);
  const isWanted = (index) => pages[index]?.turn === turn && !pictureOf(file, pages, index);
  let count = 1;
  while (count < most && isWanted(first + count)) count += 1;
  const tallness = Math.min(height / width, 100);
  const query = new URLSearchParams({ first, count, turn, tallness, width: WIDTH });
  request.post(endpoint, `pages/file?${query}`, file, {
    done: ({ pictures }) => {
      if (!drawn.has(file)) drawn.set(file, new Map());
      pictures.forEach((base64, number) => {
        const bytes = Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0));
        drawn.get(file).set(key(first + number, { turn }), new Blob([bytes], { type: "image/jpeg" }));
      });
      done();
    },
    // One page that cannot be drawn must not take its neighbours with it.
    failed: (failure) =>
      count > 1 && failure.code
        ? fetchPictures(request, endpoint, file, pages.slice(0, first + 1), first, { done, failed })
        : failed(failure),
  });
}

/** A canvas needs no blob: URL, which a strict content security policy would refuse. */
export async function canvasOf(picture, label) {
  const bitmap = await createImageBitmap(picture);
  const { width, height } = bitmap;
  const canvas = h("canvas", { width, height, role: "img", "aria-label": label });
  canvas.getContext("bitmaprenderer").transferFromImageBitmap(bitmap);
  return canvas;
}
