export { Badge } from "./Badge";
export { Button, IconButton } from "./Button";
export { Callout } from "./Callout";
export { cx } from "./cx";
export { CodeArea, type ControlProps, Field, Input, Select } from "./Field";
export { Spinner } from "./Spinner";
export { useAction } from "./useAction";
