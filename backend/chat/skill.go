package chat

// SkillRef is where a site says that one skill is.
type SkillRef struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	// URL is that of a SKILL.md, a zip or a tar.gz.
	URL string `json:"url"`
	// Digest is "sha256:" and lower-case hex, if the site gave one.
	Digest string `json:"digest,omitempty"`
	// Files maps the paths of a SKILL.md's other files to their URLs.
	Files map[string]string `json:"files,omitempty"`
	// Inline is the SKILL.md itself, for a skill with no URL.
	Inline string `json:"inline,omitempty"`
}

// SkillPreview is a downloaded skill, to be read before it is installed.
type SkillPreview struct {
	// ID names exactly this content.
	ID          string `json:"id"`
	Name        string `json:"name"`
	Description string `json:"description"`
	// Host is where it was downloaded from.
	Host  string      `json:"host"`
	Files []SkillFile `json:"files"`
	// Installed says that this content is installed already.
	Installed bool `json:"installed"`
	// Error says why it cannot be installed; there is then no ID and no file.
	Error string `json:"error,omitempty"`
}

// SkillFile is one file of a skill. The first is always SKILL.md.
type SkillFile struct {
	Path string `json:"path"`
	Size int    `json:"size"`
	// Text is empty for a binary file.
	Text string `json:"text"`
}

// Skill is an installed skill.
type Skill struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	// Source is the domain that published it.
	Source      string `json:"source"`
	InstalledAt int64  `json:"installedAt"`
}
