package shell

// AfterDeath does nothing on Windows.
func AfterDeath([]string, ...string) (dismiss func()) { return func() {} }
