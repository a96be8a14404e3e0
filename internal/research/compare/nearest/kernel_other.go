//go:build !amd64 || purego

package nearest

func fastest() kernel { return portable }
