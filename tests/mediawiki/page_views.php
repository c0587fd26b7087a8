<?php
// Stands in for the PageViewInfo extension, which Debian lacks. Like it, this goes through a batch by title, stops
// after five that it has not cached, and gives nulls where it fails.
// $views gives each title's views a day. It fails for any other.

class StandInPageViews extends ApiQueryBase {
	public static array $views;
	public static string $cache;

	public function __construct( $query, $name ) {
		parent::__construct( $query, $name, 'pvip' );
	}

	public function getAllowedParams() {
		return [ 'days' => 60, 'continue' => '' ];
	}

	public function execute() {
		[ 'days' => $days, 'continue' => $from ] = $this->extractRequestParams();
		$titles = array_map( static fn ( $title ) => $title->getPrefixedText(), $this->getPageSet()->getGoodTitles() );
		asort( $titles, SORT_STRING );
		$cached = is_file( self::$cache ) ? file( self::$cache, FILE_IGNORE_NEW_LINES ) : [];
		$dates = array_map( static fn ( $ago ) => gmdate( 'Y-m-d', time() - $ago * 86400 ), range( $days, 1 ) );
		$lookups = 0;
		foreach ( array_filter( $titles, static fn ( $title ) => strcmp( $title, $from ) >= 0 ) as $id => $title ) {
			if ( !in_array( $title, $cached, true ) ) {
				if ( ++$lookups > 5 ) {
					$this->setContinueEnumParameter( 'continue', $title );
					return;
				}
				file_put_contents( self::$cache, "$title\n", FILE_APPEND );
			}
			$this->addPageSubItems( $id, array_fill_keys( $dates, self::$views[$title] ?? null ) );
		}
	}
}

class StandInMostViewed extends ApiQueryBase {
	public function execute() {
		arsort( StandInPageViews::$views );
		foreach ( StandInPageViews::$views as $name => $count ) {
			$row = [ 'count' => $count ];
			self::addTitleInfo( $row, Title::newFromText( $name ) );
			$this->getResult()->addValue( [ 'query', 'mostviewed' ], null, $row );
		}
	}
}

StandInPageViews::$views = $views;
StandInPageViews::$cache = "$folder/page-views.txt";
$wgAPIPropModules['pageviews'] = StandInPageViews::class;
$wgAPIListModules['mostviewed'] = StandInMostViewed::class;
$wgHooks['APIQuerySiteInfoGeneralInfo'][] = static function ( $module, &$general ) {
	$general['pageviewservice-supported-metrics'] = [ 'pageviews' => [ 'pageviews' => true ] ];
};
