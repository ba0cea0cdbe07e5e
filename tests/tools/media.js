// FFmpeg, as the maker of the tests' files and the judge of the results.

export const FFMPEG = 'ffmpeg -nostdin -v error -y';

/** The options for the plain sum of the microphones. */
export const PLAIN = '--preset textbook --set filter=sum';

export function probe(bench, name) {
  const line = `ffprobe -v error -of json -show_format -show_streams -show_chapters ${name}`;
  const { format, streams, chapters } = JSON.parse(bench.succeeds(line));
  const tags = Object.entries({ ...streams[0].tags, ...format.tags });
  return {
    streams,
    chapters,
    tags: Object.fromEntries(tags.map(([key, value]) => [key.toLowerCase(), value])),
  };
}
