/** Dowser's mark, as in the program's icon: a forked rod over a drop of water. */
export function Logo() {
  return (
    <svg aria-hidden="true" viewBox="40 40 432 432" className="size-10 shrink-0">
      <rect x="40" y="40" width="432" height="432" rx="100" className="fill-accent" />
      <path
        d="M150 142C204 150 256 196 256 268V322M362 142C308 150 256 196 256 268"
        fill="none"
        strokeWidth="38"
        strokeLinecap="round"
        strokeLinejoin="round"
        className="stroke-on-accent"
      />
      <circle cx="256" cy="388" r="23" className="fill-on-accent" />
    </svg>
  );
}
