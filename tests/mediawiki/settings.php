<?php
// Added to the installer's LocalSettings.php, which sets $folder to the wiki's own folder.

$wgExtensionDirectory = "$IP/extensions-core";
wfLoadExtensions( [ 'Cite', 'ParserFunctions', 'Scribunto', 'SpamBlacklist' ] );
$wgScribuntoDefaultEngine = 'luastandalone';
$wgScribuntoEngineConf['luastandalone']['luaPath'] = "$IP/../../bin/lua5.1";

$wgCacheDirectory = $wgTmpDirectory = $wgUploadDirectory = $folder;
$wgDBerrorLog = false;
$wgDebugLogGroups = [];
$wgShowExceptionDetails = true;
$wgAllowUserJs = true;

// Nothing may leave this machine.
$wgPingback = $wgUseInstantCommons = $wgEnableEmail = false;
$wgBlacklistSettings = [ 'spam' => [ 'files' => [] ] ];

// Speed, at the cost of what a throwaway wiki doesn't need.
$wgJobRunRate = 0;
$wgDisableSearchUpdate = true;
$wgPasswordConfig['pbkdf2']['cost'] = '1';
$wgLocalisationCacheConf['store'] = 'array';
$wgLocalisationCacheConf['storeDirectory'] = getenv( 'WIKI_SHARED' );

// Debian lacks the Disambiguator extension. This sets its page property.
$wgHooks['InternalParseBeforeLinks'][] = static function ( $parser, &$text ) {
	$text = str_replace( '__DISAMBIG__', '', $text, $found );
	if ( $found ) {
		$parser->getOutput()->setPageProperty( 'disambiguation', '' );
	}
};

// The proxy names a fault, and MediaWiki words the refusal.
$fault = $_SERVER['HTTP_X_FAULT'] ?? '';
if ( $fault === 'readonly' ) {
	$wgReadOnly = 'Maintenance';
}
$wgHooks['ApiMaxLagInfo'][] = static function ( &$info ) use ( $fault ) {
	if ( $fault === 'maxlag' ) {
		$info = [ 'host' => 'replica', 'lag' => 99, 'type' => 'db' ];
	}
};
$wgHooks['PingLimiter'][] = static function ( $user, $action, &$limited ) use ( $fault ) {
	$limited = $fault === 'ratelimited';
	return false;
};

// Evaluated, because the opcode cache would keep an included file's old content.
$extra = file_get_contents( "$folder/extra.php" );
eval( $extra );
if ( str_contains( $extra, 'wfLoad' ) ) {
	// Another extension's messages must not be written over those that other wikis are reading.
	$wgLocalisationCacheConf['storeDirectory'] = $folder;
}
