package main

// KeptForms lists the forms that hold something unsent.
func (a *App) KeptForms() ([]string, error) { return a.host.Forms.IDs() }

// KeptForm returns what a form held, or "".
func (a *App) KeptForm(id string) (string, error) { return a.host.Forms.Get(id) }

// KeepForm stores what a form holds, a secret one in the vault. An empty value forgets it.
func (a *App) KeepForm(id, value string, secret bool) error {
	return a.host.Forms.Keep(id, value, secret)
}
