/** The shipped rigs, each with the motions that name it. */

import { decode, fileName, type Files, fromBase64, type Project, stem } from "./project";

/** It comes first, and opens on this motion. */
const [FIRST_RIG, FIRST_MOTION] = ["skeletons/humanoid.toml", "sequences/walk.toml"];
export const NEW_RIG = "new rig";

export class Gallery {
  private constructor(private readonly files: Files) {}

  static async fetch(): Promise<Gallery> {
    return new Gallery(fromBase64((await (await fetch("gallery.json")).json()) as Record<string, string>));
  }

  private motionsOf(rig: string): string[] {
    const plays = (path: string) => path.startsWith("sequences/") && decode(this.files.get(path)).includes(`/${fileName(rig)}"`);
    return this.sorted(FIRST_MOTION).filter(plays);
  }

  private sorted(first: string): string[] {
    return [...this.files.keys()].sort((a, b) => Number(b === first) - Number(a === first));
  }

  private rigs(): string[] {
    return this.sorted(FIRST_RIG).filter((path) => /^skeletons\/[^/]*\.toml$/.test(path));
  }

  fill(select: HTMLSelectElement): void {
    select.append(new Option("Gallery", ""));
    for (const rig of this.rigs()) {
      const group = Object.assign(document.createElement("optgroup"), { label: stem(rig) });
      group.append(...this.motionsOf(rig).map((motion) => new Option(stem(motion), motion)));
      select.append(group);
    }
    select.append(new Option("A new rig", NEW_RIG));
  }

  /** The motion with its rig. The rig's other motions are left out, since the view would make room for them all. */
  project(motion = FIRST_MOTION): Project {
    const rig = this.rigs().filter((path) => this.motionsOf(path).includes(motion));
    return { files: new Map(this.files), paths: [...rig, motion], sequence: 0 };
  }
}
