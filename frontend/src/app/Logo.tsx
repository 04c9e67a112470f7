/** Dowser's mark: a forked rod over a drop of water. */
export function Logo() {
  return (
    <svg aria-hidden="true" viewBox="0 0 40 40" className="size-10 shrink-0">
      <rect width="40" height="40" rx="10" className="fill-accent" />
      <path
        d="M12 9.5c1 5 8 5.5 8 11.5 0-6 7-6.5 8-11.5M20 21v3"
        fill="none"
        strokeWidth="2.75"
        strokeLinecap="round"
        strokeLinejoin="round"
        className="stroke-on-accent"
      />
      <circle cx="20" cy="30" r="2.25" className="fill-on-accent" />
    </svg>
  );
}
