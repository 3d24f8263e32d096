package rdb

const BufferSize, Jones, VersionNewest, VersionValkey = bufferSize, jones, versionNewest, versionValkey

var Checksum, ChecksumPlain, AppendString = checksum, checksumPlain, appendString
