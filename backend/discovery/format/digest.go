package format

import (
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"strings"
)

// CheckDigest reports whether data has the digest. An empty digest fits anything.
func CheckDigest(digest string, data []byte) error {
	if digest == "" {
		return nil
	}
	want, ok := normalDigest(digest)
	if !ok {
		return errors.New("its digest is not a SHA-256, SHA-384 or SHA-512 one, so it cannot be checked")
	}
	algorithm, _, _ := strings.Cut(want, ":")
	hash := sha256.New()
	switch algorithm {
	case "sha384":
		hash = sha512.New384()
	case "sha512":
		hash = sha512.New()
	}
	hash.Write(data)
	if algorithm+":"+hex.EncodeToString(hash.Sum(nil)) != want {
		return errors.New("its content does not match the published digest")
	}
	return nil
}

// normalDigest turns bare hex, "SHA-256:HEX" and "sha256-BASE64" into "sha256:hex".
func normalDigest(digest string) (string, bool) {
	digest = strings.TrimSpace(digest)
	for algorithm, size := range map[string]int{"sha256": sha256.Size, "sha384": sha512.Size384, "sha512": sha512.Size} {
		value := digest
		for _, prefix := range []string{algorithm, "sha-" + algorithm[3:]} {
			if n := len(prefix); len(digest) > n && strings.EqualFold(digest[:n], prefix) {
				value = strings.Trim(digest[n+1:], ": ")
			}
		}
		sum, err := hex.DecodeString(value)
		if err != nil && value != digest {
			sum, err = base64.StdEncoding.DecodeString(value)
		}
		if err == nil && len(sum) == size {
			return algorithm + ":" + hex.EncodeToString(sum), true
		}
	}
	return "", false
}
