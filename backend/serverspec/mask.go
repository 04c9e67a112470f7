package serverspec

// IsSecretName reports whether a variable, flag or header of this name holds a credential.
func IsSecretName(name string) bool { return secretName.MatchString(name) }

// Mask hides the secrets in text, as Seal does in a URL. A nil Sealed has none.
func (s *Sealed) Mask(text string) string {
	if s == nil {
		return text
	}
	return masked(text, s.Secrets)
}
